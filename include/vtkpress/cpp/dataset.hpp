/* The calls that all kinds of datasets have. */
#ifndef VTKPRESS_CPP_DATASET_HPP
#define VTKPRESS_CPP_DATASET_HPP

#include <array>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <vtkpress/cpp/array.hpp>
#include <vtkpress/cpp/session.hpp>

namespace vtkpress
{

/* A geometry and its arrays. ImageData and the other classes below make one of each kind. Unlike in
 * C, a call that fails throws at once, and the dataset does not keep the error. */
class Dataset
{
  public:
    Dataset(Dataset &&) noexcept = default;
    Dataset &operator=(Dataset &&) noexcept = default;
    virtual ~Dataset() = default;

    /* Takes over a dataset that was made in C, and destroys it in the end, or if this throws. */
    static Dataset adopt(vtkp_dataset *dataset)
    {
        if (!dataset)
            detail::refuse("the dataset is NULL");
        return Dataset(Handle(dataset));
    }

    vtkp_dataset *handle() const
    {
        return detail::alive(state_).dataset.get();
    }

    void set_first_index(const detail::Index3 &first)
    {
        check(vtkp_set_first_index(handle(), first.data()));
    }

    /* The matrix is given row by row. */
    void set_direction(const std::array<double, 9> &direction)
    {
        check(vtkp_set_direction(handle(), direction.data()));
    }

    void set_ghost_layers(int layers)
    {
        check(vtkp_set_ghost_layers(handle(), layers));
    }

    void set_time(double time)
    {
        check(vtkp_set_time(handle(), time));
    }

    void set_cells(const detail::CellTypes &types, const detail::Ids &connectivity,
                   const detail::Ids &offsets, int first_id = 0)
    {
        bind({ VTKP_GEOMETRY, "cells", mixed_cells }, { &types, &connectivity, &offsets }, [&] {
            return vtkp_set_cells(handle(), types.handle(), connectivity.handle(), offsets.handle(),
                                  first_id);
        });
    }

    void set_cells_of_type(vtkp_cell_type type, const detail::Ids &connectivity,
                           const detail::Ids &offsets = {}, int first_id = 0)
    {
        bind({ VTKP_GEOMETRY, "cells", type }, { &connectivity, &offsets }, [&] {
            return vtkp_set_cells_of_type(handle(), type, connectivity.handle(), offsets.handle(),
                                          first_id);
        });
    }

    void set_vertex_cells()
    {
        check(vtkp_set_vertex_cells(handle()));
    }

    void set_faces(const detail::Ids &faces)
    {
        bind({ VTKP_GEOMETRY, "cells", faces_of_cells }, { &faces },
             [&] { return vtkp_set_faces(handle(), faces.handle()); });
    }

    void add_point_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_point_array, VTKP_POINT_DATA, name, array);
    }

    void add_cell_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_cell_array, VTKP_CELL_DATA, name, array);
    }

    void add_field_array(const detail::Text &name, const Array &array)
    {
        add_array(vtkp_add_field_array, VTKP_FIELD_DATA, name, array);
    }

    /* Copies the strings of any range, or of a list in braces. */
    template <class Strings = std::initializer_list<detail::Text>>
    void add_strings(vtkp_place place, const detail::Text &name, const Strings &strings)
    {
        const detail::TextList list(strings);
        check(vtkp_add_strings(handle(), place, name.c_str(), list.data(), list.size()));
    }

    void rebind_array(vtkp_place place, const detail::Text &name, const Array &array)
    {
        if (key_of(place, name) == key_of(VTKP_GEOMETRY, "points"))
            detail::check_points(array);
        bind(key_of(place, name), { &array },
             [&] { return vtkp_rebind_array(handle(), place, name.c_str(), array.handle()); });
    }

    void remove_array(vtkp_place place, const detail::Text &name)
    {
        check(vtkp_remove_array(handle(), place, name.c_str()));
        release(place, name);
    }

    void copy_array(vtkp_place place, const detail::Text &name = all_arrays)
    {
        check(vtkp_copy_array(handle(), place, name.c_str()), resources());
        release(place, name);
    }

    void set_array_options(vtkp_place place, const detail::Text &name, const detail::Text &text)
    {
        check(vtkp_set_array_options(handle(), place, name.c_str(), text.c_str()));
    }

    void set_array_int(vtkp_place place, const detail::Text &name, vtkp_option key,
                       detail::Integer value)
    {
        check(vtkp_set_array_int(handle(), place, name.c_str(), key, value));
    }

    void set_array_real(vtkp_place place, const detail::Text &name, vtkp_option key, double value)
    {
        check(vtkp_set_array_real(handle(), place, name.c_str(), key, value));
    }

    void set_component_name(vtkp_place place, const detail::Text &name, int component,
                            const detail::Text &component_name)
    {
        check(vtkp_set_component_name(handle(), place, name.c_str(), component,
                                      component_name.c_str()));
    }

    /* nullptr for the name leaves the role empty. */
    void set_role(vtkp_place place, const detail::Text &name, vtkp_role role)
    {
        check(vtkp_set_role(handle(), place, name.c_str(), role));
    }

  protected:
    /* Calls C's create(context, arguments..., &handle). `geometry` names the arrays that it
     * borrows. `Owner` is Context, which is defined later. */
    template <class Owner, class Create, class... Arguments>
    Dataset(const Owner &context,
            std::initializer_list<std::pair<const char *, const Array *>> geometry, Create create,
            Arguments... arguments)
        : Dataset(Handle())
    {
        for (const auto &array : geometry)
            state_->borrowed[{ VTKP_GEOMETRY, array.first, 0 }] =
                detail::resources_of(*array.second);
        vtkp_dataset *made = nullptr;
        const int status = create(context.handle(), arguments..., &made);
        state_->dataset.reset(made);
        detail::session_of(context)->check(status, resources());
    }

    template <class Add> void add_part(const Dataset &part, const Add &add)
    {
        auto &parts = detail::alive(state_).parts;
        vtkp_dataset *part_handle = part.handle();
        parts.push_back(part.state_);
        const int status = add(part_handle);
        if (status != VTKP_OK)
            parts.pop_back();
        check(status);
    }

    void remove_parts()
    {
        check(vtkp_remove_parts(handle()));
        state_->parts.clear();
    }

  private:
    friend struct detail::Access;
    friend class Reader;

    using Handle = std::unique_ptr<vtkp_dataset, detail::Destroyer<vtkp_dataset_destroy>>;

    /* An array's place and name. The arrays named "cells" are told apart by the number, which is a
     * cell type or one of the constants below. */
    using Key = std::tuple<int, std::string, int>;
    static constexpr int mixed_cells = -1, faces_of_cells = -2;

    /* A composite shares the state of each part, and so keeps that part alive. */
    struct State {
        std::map<Key, detail::Resources> borrowed;
        std::vector<std::shared_ptr<State>> parts;
        Handle dataset;
    };

    explicit Dataset(Handle dataset) : state_(std::make_shared<State>())
    {
        state_->dataset = std::move(dataset);
    }

    static Key key_of(vtkp_place place, const detail::Text &name)
    {
        return { place, detail::text_or_empty(name.c_str()), 0 };
    }

    /* Returns all that a write of the dataset and its parts uses. */
    detail::Resources resources() const
    {
        detail::Resources all;
        for (std::vector<const State *> waiting{ &detail::alive(state_) }; !waiting.empty();) {
            const State &state = *waiting.back();
            waiting.pop_back();
            for (const auto &array : state.borrowed)
                detail::add_all(all, array.second);
            for (const auto &part : state.parts)
                waiting.push_back(part.get());
        }
        return all;
    }

    void check(int status, const detail::Resources &used = {})
    {
        if (status == VTKP_OK)
            return;
        const std::string message = vtkp_dataset_message(handle());
        vtkp_dataset_clear_error(handle());
        detail::fail(status, message, used);
    }

    /* Makes a call that lends arrays to C, and keeps their resources. It allocates before the call,
     * since running out of memory afterwards would leave C with dangling pointers. */
    template <class Call>
    void bind(const Key &key, std::initializer_list<const Array *> arrays, const Call &call)
    {
        detail::Resources used;
        for (const Array *array : arrays)
            detail::add_all(used, detail::resources_of(*array));
        detail::Resources &held = detail::alive(state_).borrowed[key];
        check(call(), used);
        held.swap(used);
    }

    void add_array(int (*add)(vtkp_dataset *, const char *, const vtkp_array *), vtkp_place place,
                   const detail::Text &name, const Array &array)
    {
        bind(key_of(place, name), { &array },
             [&] { return add(handle(), name.c_str(), array.handle()); });
    }

    void release(int place, const detail::Text &name)
    {
        auto &borrowed = state_->borrowed;
        const std::string wanted = detail::text_or_empty(name.c_str());
        auto at = borrowed.lower_bound({ place, wanted, faces_of_cells });
        while (at != borrowed.end() && std::get<0>(at->first) == place &&
               (!name.c_str() || std::get<1>(at->first) == wanted))
            at = borrowed.erase(at);
    }

    std::shared_ptr<State> state_;
};

} // namespace vtkpress

#endif
